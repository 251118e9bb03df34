"""The managers that tests/guest/test_conformance.py runs. Each module here has a list MANAGERS."""

import importlib
import pkgutil


def every_manager():
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return [manager for module in modules for manager in getattr(module, "MANAGERS", [])]
