count(*) AS n_papers,
    round(median(vote), 6) AS success_rate,
    round(quantile_cont(vote, 0.25), 6) AS lower_quartile,
    round(quantile_cont(vote, 0.75), 6) AS upper_quartile,
    (SELECT count(DISTINCT paper_id) FROM votes WHERE domain = v.domain) AS n_total
