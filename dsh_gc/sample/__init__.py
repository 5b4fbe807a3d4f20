"""Homes made to order, for the demo, the tests and the benchmarks."""
