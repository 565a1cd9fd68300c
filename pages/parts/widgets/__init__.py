"""Controls and elements that several pages use."""
