"""What is known of speech sounds before any is heard: IPA, articulatory features, the chart."""
