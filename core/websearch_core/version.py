__version__ = "0.3.0"
USER_AGENT = f"websearch-tools/{__version__}"
ARTIFACT_VERSION = 1
