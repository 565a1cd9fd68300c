"""How far to trust a result. One file a question, whose function returns a dataclass with a `sentence`."""
