"""Built networks to checked ONNX models."""
