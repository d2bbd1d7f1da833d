- id: ovoparse
  name: ovoparse
  description: Check SVM models and data files.
  entry: ovoparse check --skip-foreign
  language: python
  files: \.(ovo|model|svm|libsvm|svmlight|range|arff|xml|ya?ml)$
  # Other tools keep binary files under .model.
  types: [text]
  # One process reads on all cores already.
  require_serial: true
