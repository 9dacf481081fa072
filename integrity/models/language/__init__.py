"""Language models, as `probe` asks them.

`interface` says what any model can be asked, `local` runs one through transformers, and `saved_calls` keeps every
answer, so that nothing is asked twice.
"""
