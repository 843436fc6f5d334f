import importlib.util

# The runtime that these tests compare with is not released for Python 3.10.
if importlib.util.find_spec("onnxruntime") is None:
    collect_ignore_glob = ["test_*.py"]
