"""Throwaway guests, and a local registry with chosen dates."""
