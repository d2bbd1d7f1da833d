from ovoparse.formats.detection.strangers import *  # noqa: F403
