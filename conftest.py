pytest_plugins = ["tests.fixtures", "tests.language_model", "tests.servers"]
