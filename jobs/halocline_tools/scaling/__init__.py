"""halocline-scale: times a case on several rank counts."""
