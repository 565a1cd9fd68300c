"""What people take away: reports, slides, tables, Python lines and bundles."""
