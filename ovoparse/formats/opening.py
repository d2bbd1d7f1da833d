from ovoparse.formats.detection.opening import Opening as Opening
