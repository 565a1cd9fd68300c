"""Getting data in, and saying how it is read and prepared."""
