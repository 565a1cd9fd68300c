"""The one route from a view to its pictures. Pages, Present, reports and exports all draw a `Scene`."""
