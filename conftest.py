pytest_plugins = [
    "tests.fixtures",
    "tests.language_model",
    "tests.receiver",
    "tests.servers",
    "tests.smtp",
]
