"""How much input is accepted. Each limit is well above what crawlers write; docs/formats.md lists them."""

# A long feature story has 20,000 characters.
MAX_ARTICLE_CHARS = 200_000
# A whole saved page is about a tenth of this.
MAX_MARKUP_CHARS = 2_000_000
# Search servers take ids of 512 bytes, and the store may add a suffix.
MAX_ID_BYTES = 480
# The most that is held in memory as one JSON value or table row.
MAX_RECORD_CHARS = 32_000_000
# API dumps and feeds nest about six deep.
MAX_NESTING = 64
# A feed is held whole. One of a hundred full texts has about a tenth as many characters or bytes.
MAX_FEED_SIZE, MAX_FEED_ITEMS = 32_000_000, 100_000
FEED_SECONDS, FEED_MEMORY_BYTES = 30, 1 << 30
# News compresses about 4 to 1. Small files may expand freely, as repetitive ones do.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 128_000_000

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
TOO_LONG = f"it is longer than {MAX_RECORD_CHARS:,} characters; save one article a line or row"


class Refusal(Exception):
    """A record or file cannot be used. The message becomes the reason of its reject."""


def check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise Refusal(
            f"it expands to more than {MAX_EXPANSION} times its size; if it really is news, unpack it first"
        )


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, (dict, list))]
        if not containers:
            return
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise Refusal(TOO_DEEP)
