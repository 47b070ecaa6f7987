"""The catalogue of APIs, and from it a question's variants. See docs/variants.md."""
