"""Rains: declared and funded as a whole, and grabbed part by part."""
