"""Image networks in PyTorch."""

import os

# Hugging Face's client reports on its user unless told not to, and reads this as it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
