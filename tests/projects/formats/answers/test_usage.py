import pytest

from projects.formats.usage import with_usage
from schema.answers import Reply


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        ({"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}, (90, 10, None)),
        ({"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 400}, (90, 310, None)),
        ({"prompt_tokens": 90, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 64}}, (90, 10, 64)),
        ({"input_tokens": 90, "output_tokens": 50, "output_tokens_details": {"reasoning_tokens": 40}}, (90, 50, None)),
        ({"input_tokens": 9, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 1}, (90, None, 80)),
        ({"prompt_tokens": 90, "cache_read_input_tokens": 80, "completion_tokens": 5}, (90, 5, 80)),
        ({"inputTokens": 10, "cacheReadInputTokens": 80, "outputTokens": 5, "totalTokens": 95}, (90, 5, 80)),
        ({"promptTokenCount": 90, "candidatesTokenCount": 10, "thoughtsTokenCount": 30}, (90, 40, None)),
        ({"prompt_token_count": "90", "total_token_count": 130.0, "cached_content_token_count": 7}, (90, 40, 7)),
        ({"prompt_tokens": -1, "completion_tokens": True, "total_tokens": 1.5}, (None, None, None)),
        ([90], (None, None, None)),
    ],
)
def test_usage_is_read_in_each_spelling(usage, counts):
    reply = with_usage(Reply(), usage)
    assert (reply.input_tokens, reply.output_tokens, reply.cached_tokens) == counts
