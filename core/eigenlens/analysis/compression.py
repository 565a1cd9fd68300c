"""What a low rank saves and loses of one photo."""

from collections.abc import Callable
from dataclasses import dataclass

from eigenlens.analysis.factorisations import photo_fidelity
from eigenlens.arrays import Array
from eigenlens.methods.result import Result


@dataclass(frozen=True, eq=False)
class Compression:
    original: str
    rebuilt: str
    """Both images, as `encode` gave them."""
    rank: int
    storage: float
    """Numbers in U, S and V, over numbers in the photo."""
    psnr: float
    ssim: float
    sentence: str


def compression(result: Result, encode: Callable[[Array], str]) -> Compression:
    """For an SVD of a whole photo."""
    original, rebuilt, psnr, ssim = photo_fidelity(result)
    storage = float(result.tables["singular_values"]["storage"][result.rank])
    sentence = f"Rank {result.rank} takes {storage:.1%} of the numbers, for a PSNR of {psnr:.1f} dB."
    return Compression(encode(original), encode(rebuilt), result.rank, storage, psnr, ssim, sentence)
