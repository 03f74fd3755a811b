"""Networks of families that the zoo lacks must run with no flag, and have PyTorch's MACs.

There are three sets, so that one can still be fresh after the importer was mended for another.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import sequence_nets as sequence
import vision_nets as vision
from claims import Claim, has_macs
from making import Example, counted_macs, export

Family = Callable[[], Example]

SETS: list[list[Family]] = [
    [
        vision.deeplab,
        vision.retinanet,
        vision.esrgan,
        vision.dcgan,
        vision.diffusion_unet,
        vision.mlp_mixer,
        sequence.conv_tasnet,
        sequence.gru_tagger,
        sequence.bart,
        sequence.qwen3,
    ],
    [
        vision.segformer,
        vision.centernet,
        vision.fsrcnn,
        vision.cyclegan,
        vision.diffusion_transformer,
        vision.poolformer,
        sequence.hifigan,
        sequence.crnn,
        sequence.gemma2,
        sequence.modernbert,
    ],
    [
        vision.pspnet,
        vision.fcos,
        vision.nafnet,
        vision.progan,
        vision.xcit,
        vision.pointnet,
        sequence.conformer,
        sequence.wavenet,
        sequence.bahdanau,
        sequence.gpt_neox,
    ],
]
CAUSAL: list[Family] = [sequence.bart, sequence.qwen3, sequence.gemma2, sequence.gpt_neox]
# XCiT projects 16 constant positions, from 64 features to 64.
NEEDLESS_MACS = {**dict.fromkeys(CAUSAL, sequence.MASKED_MACS), vision.xcit: 16 * 64 * 64}


def claims(families: list[Family], work: Path) -> Iterator[Claim]:
    folder = work / "families"
    folder.mkdir(exist_ok=True)
    for family in families:
        macs = counted_macs(family, folder / f"{family.__name__}.macs")
        for suffix, opset in [("", 17), ("_dynamo", 21)]:
            path = export(family, folder / f"{family.__name__}{suffix}.onnx", opset)
            yield has_macs(path, macs, NEEDLESS_MACS.get(family, 0))
