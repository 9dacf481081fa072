"""Language models, as `probe` asks them.

`interface` says what any model can be asked. `local` runs one through transformers, and `endpoint` asks a server.
`saved_calls` keeps every answer, so that nothing is asked twice.
"""
