import os

os.environ["QT_QPA_PLATFORM"] = os.environ.get("CLUSTER_STUDIO_TEST_PLATFORM", "offscreen")
