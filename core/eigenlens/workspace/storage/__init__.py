"""The folder that holds uploads, projects and links, and the cache beside them."""
