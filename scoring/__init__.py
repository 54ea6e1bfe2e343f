"""Success-rate estimates."""
