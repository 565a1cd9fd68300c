"""Datasets: reading them, and preparing them for a method."""
