"""Short lessons on examples that need no network. Each calls the same core as the pages."""

from eigenlens.lessons import codes, lines, maps, pictures, words

LESSONS = {
    "line": lines.BEST_LINE,
    "steps": lines.STEP_BY_STEP,
    "photo": pictures.COMPRESSION,
    "parts": pictures.PARTS_OR_WHOLES,
    "pixels": codes.FOUR_PIXELS,
    "words": words.SAME_MEANING,
    "perplexity": maps.PERPLEXITY,
    "rings": maps.RINGS,
}
