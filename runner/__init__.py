"""Everything that AIVP does, without a screen."""
