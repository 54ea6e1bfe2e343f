"""The `llm` extractor: an extraction prompt points at results, and a validation prompt checks them."""
