// Makes elements. Users' text reaches the page only as text nodes, and never as markup.

function byId(id) {
  return document.getElementById(id);
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** A block of users' text, which runs in the direction of its own script. */
function textBlock(...children) {
  const block = element("div", "text", ...children);
  block.dir = "auto";
  return block;
}

/** A name, which may break across lines after its colons, slashes and underscores. */
function breakable(name) {
  return element("bdi", "", ...name.split(/(?<=[:/_])/).flatMap((part) => [part, element("wbr", "")]));
}

function quiet(text) {
  return element("span", "quiet", text);
}

/** A verdict, after its spot of colour. */
function verdictLabel(verdict) {
  return element("span", "nowrap", element("i", `key ${verdict}`), verdict);
}

/** A copy of one of the page's template elements. */
function fromTemplate(id) {
  return byId(id).content.firstElementChild.cloneNode(true);
}

function withCommas(number) {
  return number.toLocaleString("en");
}

function counted(number, noun, plural = `${noun}s`) {
  return `${withCommas(number)} ${number === 1 ? noun : plural}`;
}
