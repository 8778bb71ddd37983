"""The search engine behind grepglass. What `__init__.pyi` names is its whole public surface."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
