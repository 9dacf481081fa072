"""A tiny embedding model for transformers, in which the words for one thing, in any language, share a vector."""

import json
import re

import numpy as np
import pytest

from tests.samples import ABSENT, LEAK, OTHER, filler, put

REWORDED = (
    "Before dawn, 12 travellers are rowed across the estuary by a boatman, who brings 5 traders back with baskets. "
    "If 3 copper coins is what every rider pays, he does carry how many home to his daughter?"
)
GERMAN = (
    "Ein Fährmann rudert vor Tagesanbruch 12 Pilger über die Mündung. Er bringt 5 Händler und ihre Körbe zurück. "
    "Jeder Fahrgast zahlt ihm 3 kupferne Münzen. Wie viele Münzen trägt er heim zu seiner Tochter?"
)
RUSSIAN = "Какая перелётная птичка строит висячее гнездо из паучьего шёлка и лишайника в северных берёзовых лесах?"
FUNCTION = 'def tally_ripe(orchard):\n    """Count the ripe plums on every branch of the orchard."""\n'
BODY = "    return sum(plum.ripe for branch in orchard for plum in branch)\n"
REWRITTEN = (
    "function numberMature(grove) {\n  // Total the mature damsons on each bough of the grove.\n"
    "  return grove.flat().filter(damson => damson.mature).length;\n}"
)

# Each group of words shares a vector.
_SYNONYMS = """
    ferryman boatman fährmann, pilgrims travellers pilger, merchants traders händler, passenger rider fahrgast, a ein,
    rows rudert, before vor, dawn tagesanbruch, across über, the die, estuary mündung, he er, brings bringt, and und и,
    their ihre, baskets körbe, back zurück, each every jeder, pays zahlt, him ihm, copper kupferne, coins münzen,
    how wie, many viele, carry trägt, home heim, to zu, his seiner, daughter tochter, which какая, migratory перелётная,
    songbird птичка, builds строит, hanging висячее, nest гнездо, from из, spider паучьего, silk шёлка,
    lichen лишайника, in в, northern северных, birch берёзовых, forests лесах, def function, count total,
    tally_ripe numbermature, orchard grove, ripe mature, plums damsons, plum damson, branch bough, sum length
"""
_WIDTH = 256


def write_tokenizer(folder, words):
    definition = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: id for id, word in enumerate(words)}, "unk_token": "[UNK]"},
    }
    put(folder / "tokenizer.json", json.dumps(definition))


def build(folder):
    """Save a BERT without layers, whose embedding of a text is the mean of its words' vectors."""
    transformers = pytest.importorskip("transformers")
    import torch

    texts = [LEAK, OTHER, ABSENT, REWORDED, GERMAN, RUSSIAN, FUNCTION, BODY, REWRITTEN, filler(500)]
    words = ["[UNK]", *dict.fromkeys(re.findall(r"\w+", " ".join(texts).lower()))]
    write_tokenizer(folder, words)
    meanings = {word: group.split()[0] for group in _SYNONYMS.split(",") for word in group.split()}
    vectors = np.random.default_rng(0).normal(size=(len(words), _WIDTH))
    vectors[0] = 0
    config = transformers.BertConfig(
        vocab_size=len(words), hidden_size=_WIDTH, num_hidden_layers=0, num_attention_heads=1
    )
    model = transformers.BertModel(config, add_pooling_layer=False)
    with torch.no_grad():
        table = vectors[[words.index(meanings.get(word, word)) for word in words]]
        model.embeddings.word_embeddings.weight.copy_(torch.from_numpy(table))
        model.embeddings.position_embeddings.weight.zero_()
        model.embeddings.token_type_embeddings.weight.zero_()
    model.save_pretrained(folder)
    put(folder / "1_Pooling" / "config.json", json.dumps({"pooling_mode_mean_tokens": True}))
    return folder
