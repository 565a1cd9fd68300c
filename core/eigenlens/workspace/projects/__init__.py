"""Projects, views of them, the changes that edit them, and links."""
