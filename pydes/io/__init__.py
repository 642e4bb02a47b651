"""Files and containers in and out; gene sets; gene identifiers."""
