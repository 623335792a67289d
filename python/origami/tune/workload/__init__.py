"""Readers of GEMM logs, tables and profiler traces."""
