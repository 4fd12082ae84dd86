"""The parts that a tokenizer is composed of: cleaning, splitting, spelling, model, framing."""
