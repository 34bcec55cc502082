"""Labels from a Detection2D or Detection2DArray topic."""

import re

from boost_tracker.geometry import Box
from boost_tracker.sources.bags.definitions import DETECTION, DETECTIONS, deserialized, stamp_of
from boost_tracker.sources.bags.reading import Bag
from boost_tracker.sources.labels import Label, Labels, chosen_id
from boost_tracker.targets.messages import box_of


def read_label_topic(bag: Bag, name: str | None, id: str | None) -> Labels:
    """One target's boxes by stamp. An array without the target marks it absent."""
    topic = bag.choose((DETECTION, DETECTIONS), name, "detection", "--labels-topic")
    where = f"{topic.name} in {bag.path}"
    seen: dict[int, list[tuple[str, Box]]] = {}
    # The tracker's own results are drafts, which nobody has checked.
    checked = False if re.search(r"/boost_tracker/(detections?|target)$", topic.name) else None
    try:
        if topic.encoding == "ros1":
            raise ValueError("ROS 1's vision_msgs have another layout; use a label file")
        for record in bag.records(topic):
            message = deserialized(record)
            boxes = seen.setdefault(stamp_of(message), [])
            for detection in message.detections if topic.type == DETECTIONS else [message]:
                boxes.append((detection.id, box_of(detection)))
        id = chosen_id({target for boxes in seen.values() for target, _ in boxes}, id)
        rows = {}
        for stamp, boxes in seen.items():
            own = {box for target, box in boxes if target == id}
            if len(own) > 1:
                raise ValueError(f"{len(own)} boxes have the id {id!r} and the stamp {stamp}")
            if own or topic.type == DETECTIONS:
                box = next((box for box in own if min(box.w, box.h) > 0), None)
                rows[stamp] = Label(box, checked)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None
    return Labels(where, rows, "vision_msgs centres and sizes, zero-based", id, by_stamp=True)
