"""Redraw the pictures of the games: python docs/images/draw.py"""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import envs
from envs.core.painter import paint, paint_board
from envs.core.shapes import DARK
from eval.viewer import Playback

FOLDER = Path(__file__).parent
SIDE, GAP, LABEL = 400, 16, 52

# By picture: the title, the scenario, the agents, the seed and the turn.
GAMES = {
    "halite": ("Halite III", "halite:players=4", ["ppo", "ga", "ppo", "rule"], 3, 70),
    "ants": ("Ants", "ants:players=4,maps=maze,rows=48,cols=48", ["rule"] * 4, 1, 110),
    "vindinium": (
        "Vindinium",
        "vindinium:size=14,mine_percent=10",
        ["field", "rule", "field", "rule"],
        2,
        300,
    ),
    "snake": ("Snake Master", "snake:players=4,width=24,height=24,walls=25,balance=170", [], 1, 80),
    "agario": ("Agario", "agario:width=500,height=500", ["planner", "rule"], 1, 330),
}


def position(spec, agents, seed, turn):
    playback = Playback.start(envs.scenario(spec), agents, seed)
    while playback.turn < turn and not playback.is_over:
        playback.play(playback.decide())
    return playback.scenario.game.scene(playback.state, 0), [player.name for player in playback.players]


def side_by_side(frames):
    width, height = sum(frame.shape[1] + GAP for frame in frames) - GAP, max(map(len, frames))
    picture, left = Image.new("RGB", (width, height), DARK), 0
    for frame in frames:
        picture.paste(Image.fromarray(frame), (left, height - len(frame)))
        left += frame.shape[1] + GAP
    return picture


def main():
    strip = Image.new("RGB", (GAP + len(GAMES) * (SIDE + GAP), GAP + SIDE + LABEL), DARK)
    for index, (name, (title, *game)) in enumerate(GAMES.items()):
        scene, names = position(*game)
        frames = [paint(scene, names)]
        if name == "halite":
            frames.insert(0, paint(*position("halite-solo", ["ppo"], 3, 141)))
        side_by_side(frames).save(FOLDER / f"{name}.png", optimize=True)

        board, left = paint_board(scene, 2 * SIDE), GAP + index * (SIDE + GAP)
        square = board.crop((0, 0, min(board.size), min(board.size)))
        strip.paste(square.resize((SIDE, SIDE), Image.Resampling.LANCZOS), (left, GAP))
        middle = left + SIDE // 2, GAP + SIDE + LABEL // 2
        ImageDraw.Draw(strip).text(middle, title, "white", ImageFont.load_default(30), "mm")
    strip.save(FOLDER / "games.png", optimize=True)


if __name__ == "__main__":
    main()
