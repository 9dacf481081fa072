"""How far raters agree, and what their ratings say of the systems."""
