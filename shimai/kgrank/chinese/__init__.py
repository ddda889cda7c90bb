"""The default score in Chinese, whose tags do not mark a phrase's bounds: a fitted model finds them."""
