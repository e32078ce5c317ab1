"""Pictures with boxes, as labelling tools write them: COCO JSON, YOLO and Pascal VOC."""
