format: jb-book
root: book/index
parts:
  - caption: Getting started
    numbered: 1
    chapters:
      - file: book/first-study
      - file: book/corpora
  - caption: Recency
    numbered: 1
    chapters:
      - file: book/recency-taxonomy
      - file: book/recency-models
      - file: book/forward-search
  - caption: The GREC systems
    numbered: 1
    chapters:
      - file: book/grec-revisited
      - file: book/feature-importance
  - caption: Manual
    chapters:
      - file: book/running
      - file: book/your-own-text
      - file: book/data
      - file: book/library
      - file: book/speed
