"""An audit as a report: one view model, written as HTML, Markdown, LaTeX or JSON."""
