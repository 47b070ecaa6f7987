"""A small language model that trains on made-up text: python train.py [STEPS [WIDTH]]."""

import math
import sys

import torch
import torch.nn as nn
import torch.nn.functional as F

STEPS = int(sys.argv[1]) if sys.argv[1:] else 10
WIDTH = int(sys.argv[2]) if sys.argv[2:] else 32
LAYERS, HEADS, LENGTH, BATCH, VOCABULARY = 4, 4, 64, 8, 256


def side_task():
    """A case's repro goes here."""


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.before_attention, self.before_mixing = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.into_heads, self.from_heads = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mix = nn.Sequential(
            nn.Linear(WIDTH, 4 * WIDTH), nn.SiLU(), nn.Linear(4 * WIDTH, WIDTH)
        )
        self.register_buffer("is_future", torch.ones(LENGTH, LENGTH).triu(1).bool())

    def forward(self, x):
        heads = self.into_heads(self.before_attention(x)).view(BATCH, LENGTH, 3, HEADS, -1)
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(-2, -1) / math.sqrt(WIDTH // HEADS)
        weights = scores.masked_fill(self.is_future, -math.inf).softmax(-1)
        x = x + self.from_heads((weights @ value).transpose(1, 2).flatten(2))
        return x + self.mix(self.before_mixing(x))


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens, self.places = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(LAYERS))
        self.norm, self.head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens):
        x = self.tokens(tokens) + self.places(torch.arange(LENGTH))
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))


def loss_on_a_batch(model, text):
    starts = torch.randint(len(text) - LENGTH - 1, (BATCH, 1))
    rows = text[starts + torch.arange(LENGTH + 1)]
    return F.cross_entropy(model(rows[:, :-1]).flatten(0, 1), rows[:, 1:].flatten())


def main():
    text = torch.randint(3, (20_000,)).cumsum(0) % VOCABULARY
    model = Model()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
    for step in range(STEPS):
        optimizer.zero_grad()
        loss = loss_on_a_batch(model, text)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % 5 == 4:
            side_task()
            print(f"step {step + 1}: loss {loss.item():.4f}")
    with torch.no_grad():
        print(f"held out: {loss_on_a_batch(model.eval(), text).item():.4f}")


if __name__ == "__main__":
    main()
