"""Learning from checked labels which words are each field's value, and how they are spelt."""
