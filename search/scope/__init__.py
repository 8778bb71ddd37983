"""Decides which files a search covers: the roots, the walk, ignore rules and archives."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
