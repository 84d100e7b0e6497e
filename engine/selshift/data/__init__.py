"""Alignments, trees and paintings: immutable, and backed by arrays."""
