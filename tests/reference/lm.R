# Writes lm.json: R's figures for models of the tables in the public reference data.
# From the project's root: Rscript tests/reference/lm.R ../shared/data/tables > tests/reference/lm.json
folder <- commandArgs(trailingOnly = TRUE)[1]
invisible(Sys.setlocale("LC_COLLATE", "C"))

# table, our formula, R's formula, the column of weights
models <- list(
  c("cars", "dist ~ speed", "dist ~ speed", ""),
  c("cars", "dist ~ 0 + speed + speed^2", "dist ~ 0 + speed + I(speed^2)", ""),
  c("cars", "dist ~ speed", "dist ~ speed", "speed"),
  c("cars", "sqrt(dist) ~ 1/speed", "sqrt(dist) ~ I(1/speed)", ""),
  c("trees", "log(Volume) ~ log(Girth) + log(Height)", "log(Volume) ~ log(Girth) + log(Height)", ""),
  c("trees", "Volume ~ . - rownames", "Volume ~ . - rownames", ""),
  c("trees", "Volume ~ poly(Girth, 3)", "Volume ~ poly(Girth, 3, raw = TRUE)", "Height"),
  c("mtcars", "mpg ~ wt*hp", "mpg ~ wt*hp", ""),
  c("mtcars", "mpg ~ C(cyl) + C(am) + wt + C(am):wt", "mpg ~ factor(cyl) + factor(am) + wt + factor(am):wt", "qsec"),
  c("mtcars", "mpg ~ wt*qsec*C(am)", "mpg ~ wt*qsec*factor(am)", ""),
  c("mtcars", "mpg ~ disp/cyl + I(hp - 100)", "mpg ~ I(disp/cyl) + I(hp - 100)", ""),
  c("iris", "Sepal.Length ~ Species*Petal.Length", "Sepal.Length ~ Species*Petal.Length", ""),
  c("iris", "Sepal.Width ~ Species + Species:Petal.Width", "Sepal.Width ~ Species + Species:Petal.Width", ""),
  c("warpbreaks", "breaks ~ wool*tension", "breaks ~ wool*tension", ""),
  c("warpbreaks", "breaks ~ wool + wool:tension", "breaks ~ wool + wool:tension", ""),
  c("airquality", "Ozone ~ Solar.R + Wind + Temp", "Ozone ~ Solar.R + Wind + Temp", ""),
  c("airquality", "log(Ozone) ~ C(Month) + Temp", "log(Ozone) ~ factor(Month) + Temp", "Wind"),
  c("anscombe", "y3 ~ x3", "y3 ~ x3", ""),
  c("uspop", "value ~ I(time - 1880) + I((time - 1880)^2)", "value ~ I(time - 1880) + I((time - 1880)^2)", "")
)

numbers <- function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ", "), "]")
entries <- sapply(models, function(model) {
  data <- read.csv(file.path(folder, paste0(model[1], ".csv")))
  data$w <- if (model[4] == "") NULL else data[[model[4]]]
  m <- if (model[4] == "") lm(as.formula(model[3]), data) else lm(as.formula(model[3]), data, weights = w)
  s <- summary(m); a <- anova(m); used <- data[rownames(model.frame(m)), ]; first <- 1:4
  e <- weighted.residuals(m)
  null <- update(m, if (attr(terms(m), "intercept")) . ~ 1 else . ~ 0 + speed, data = used)
  figures <- list(
    n = nobs(m), coef = coef(m), stderr = s$coefficients[, 2], t = s$coefficients[, 3],
    p = s$coefficients[, 4], conf_int = t(confint(m, level = 0.9)), sigma = s$sigma,
    r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, f_statistic = s$fstatistic[1],
    log_likelihood = logLik(m), aic = AIC(m), bic = BIC(m), covariance = vcov(m)[1, ],
    anova_df = a$Df, anova_sum_sq = a$`Sum Sq`, anova_f = head(a$`F value`, -1),
    anova_p = head(a$`Pr(>F)`, -1), nested = unlist(anova(null, m)[2, c("F", "Pr(>F)")]),
    fitted = fitted(m)[first], residuals = resid(m)[first], leverage = hatvalues(m)[first],
    standardized_residuals = rstandard(m)[first], studentized_residuals = rstudent(m)[first],
    cooks_distance = cooks.distance(m)[first], durbin_watson = sum(diff(e)^2) / sum(e^2),
    confidence = t(predict(m, used[first, ], interval = "confidence")),
    prediction = t(predict(m, used[first, ], interval = "prediction", weights = 2))
  )
  if (length(coef(m)) > 2) figures$vif <- diag(solve(cov2cor(vcov(m)[-1, -1])))
  lines <- sprintf('  "%s": %s', names(figures), sapply(figures, numbers))
  sprintf('{"table": "%s", "formula": "%s", "weights": "%s", "figures": {\n%s\n}}',
          model[1], model[2], model[4], paste(lines, collapse = ",\n"))
})
cat(sprintf('{"made_by": "%s", "models": [\n%s\n]}\n', R.version.string, paste(entries, collapse = ",\n")))
