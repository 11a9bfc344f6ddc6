"""Common surnames. Others are known by their endings."""

from waystation.gates.pii.words import word_set

SURNAMES = word_set("""
Abbas Adams Adeyemi Agarwal Aguilar Allen Almeida Alves Anderson Andrews Araujo Armstrong Arnold Bailey
Baker Bakker Banerjee Banks Barbosa Barker Barnes Barrett Bates Becker Bell Bennett Berg Berry Bianchi Bird
Bishop Black Blair Blanc Bond Bonnet Bos Bowman Boyd Bradley Brady Braun Brewer Brooks Brown Browning Bryant
Bui Burke Burns Bush Butler Byrd Byrne Campbell Cao Cardoso Carpenter Carr Carroll Carter Carvalho Castillo
Castro Chambers Chan Chandler Chang Chapman Chatterjee Chen Cheng Cheung Cho Choi Clark Clarke Cohen Cole
Coleman Collins Colombo Conti Cook Cooper Costa Cox Crawford Cross Cruz Cunningham Curtis Dahl Dang Daniels
Das Davies Davis Day Delgado Demir Deng Desai Diallo Dias Diaz Dijk Dixon Dlamini Doe Doyle Dubois Duncan
Dunn Dupont Durand Dvořák Díaz Edwards Elliott Ellis Esposito Evans Feng Ferguson Fernandes Ferrari Fields
Fischer Fisher Fleming Fletcher Flores Fontaine Ford Foster Fournier Fowler Fox Fraser Freeman Friedman
Frost Fuchs Fuller Gagnon Gallagher Gallo Gao Garcia García Gardner Gibson Giordano Girard Goldberg Gomes
Gomez Gonzalez González Goodman Gordon Graham Grant Gray Greco Green Greene Griffin Griffiths Guo Gupta
Guzman Gómez Haddad Hale Hall Hamilton Hansen Harding Hardy Harper Harris Harrison Hart Hawkins Hayashi
Hayes Henderson Hernandez Herrera Hicks Hill Hoang Hoffman Holland Holm Holmes Hopkins Horvat Horváth Howard
Howell Hu Huang Huber Hudson Hughes Hunt Hunter Hussain Huynh Inoue Ito Iyer Jackson Jacobs James Jenkins
Johnson Johnston Jones Jong Joshi Jung Kaiser Kang Kapoor Kato Katz Kaya Keller Kelley Kelly Kennedy Khan
Kim King Klein Knight Kobayashi Koch Kovács Kowalczyk Krause Krüger Kumar Lam Lamb Lambert Lane Lange Lau
Lawrence Lee Lefebvre Leroy Leung Levy Lewis Li Liang Lim Lima Lin Little Liu Lloyd Lombardi Long Lopez Lowe
Lund Luo Lynch Lyons López Malik Manning Marino Marsh Marshall Martin Martinez Martins Martínez Mason
Matthews Mazur Medina Mehta Meijer Melo Mendoza Mensah Mercier Meyer Miles Miller Mills Mitchell Molina
Molnár Moore Morales Moreau Moreno Morgan Mori Morris Moss Mueller Mulder Muller Murphy Murray Muñoz Mwangi
Myers Müller Nagy Nair Navarro Ndlovu Nelson Newman Ng Nguyen Nguyễn Nichols Norris Novak Novák Nowak Okafor
Okeke Okonkwo Oliveira Olson Ortega Ortiz Owens Page Palmer Park Parker Parks Patel Payne Pearson Perez
Perkins Perry Peters Peterson Pham Phillips Pierce Pinto Popa Porter Powell Powers Price Pérez Quinn Rahman
Ramirez Ramos Rao Ray Reddy Reed Reid Reyes Reynolds Rhodes Ribeiro Ricci Rice Richards Richardson Richter
Riley Rivera Rizzo Roberts Robinson Rocha Rodrigues Rodriguez Rodríguez Rogers Rojas Romano Romero Rose Ross
Rossi Rousseau Ruiz Russell Russo Ryan Salazar Saleh Sanchez Sanders Santos Sasaki Sato Schmidt Schneider
Schröder Schultz Schulz Schwarz Scott Shah Shapiro Sharma Sharp Shaw Shimizu Silva Simmons Simpson Singh
Smit Smith Snow Snyder Soto Sousa Souza Spencer Steele Stephens Sterling Stevens Stewart Stone Sullivan
Sutton Suzuki Svoboda Swift Szabó Sánchez Takahashi Tan Tanaka Tang Taylor Thomas Thompson Thornton Torres
Tran Traore Tremblay Tucker Turner Tóth Varga Vargas Vaughn Vega Verma Visser Vogel Vries Vu Wade Wagner
Walker Wallace Walsh Wang Ward Warren Watanabe Watkins Watson Weaver Webb Weber Welch Wells West Wheeler
Whitaker White Williams Willis Wilson Wolf Wolfe Wong Wood Woods Wright Wu Wójcik Xie Xu Yamada Yamaguchi
Yang Yilmaz Yoon Yoshida Young Yılmaz Zhang Zhao Zheng Zhou Zhu
""")
