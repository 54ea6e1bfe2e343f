"""The pipeline's runs. Importing this starts nothing and loads no heavy library."""
