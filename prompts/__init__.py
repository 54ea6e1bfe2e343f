"""The prompts, each a text file named NAME.vVERSION.txt. Raise the version with any change of meaning."""
