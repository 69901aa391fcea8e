"""Halocline's Python tools: halocline-plot and halocline-scale."""
